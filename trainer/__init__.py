"""The torch network, its training, its export and its evaluation."""
