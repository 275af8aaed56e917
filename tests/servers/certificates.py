"""Certificates for servers that speak TLS, and for their clients."""

import subprocess
from pathlib import Path


def self_signed(folder: Path, name: str = "server", subject: str = "localhost") -> tuple[Path, Path]:
    """A certificate for `subject` and no other name, which is its own authority, and its key."""
    request = f"openssl req -x509 -newkey rsa:2048 -nodes -keyout {name}.key -out {name}.crt -days 2"
    names = f"-subj /O={name}/CN={subject} -addext subjectAltName=DNS:{subject}"
    subprocess.run(f"{request} {names}".split(), cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.crt", folder / f"{name}.key"
