"""Writes the game's BMP, WAV and XMI files. Run it with Python 3.11 or later, from anywhere."""

import sys
from pathlib import Path

sys.dont_write_bytecode = True  # the whole folder is built into asmlab

import effects
import music
import pictures

HERE = Path(__file__).resolve().parent


def main() -> None:
    folders = {"art": pictures.files(HERE), "sound": effects.files() | music.files(HERE)}
    for folder, files in folders.items():
        for name, contents in files.items():
            (HERE.parent / folder / name).write_bytes(contents)


if __name__ == "__main__":
    main()
