"""MUSIB: four inpainting models and their measures, on melodies and on drums."""
