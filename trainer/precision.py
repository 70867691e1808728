"""Training in bfloat16, where the processor has it. Playing is always in 32 bits."""

import torch


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cpu":  # without these it is emulated, and slower than 32 bits
        capabilities = torch.cpu.get_capabilities()
        return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def quickly(device: torch.device) -> torch.autocast:
    """A context in which matrices are multiplied in bfloat16."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
