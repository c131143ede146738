"""`python -m vqarc` is the `vqarc` command."""

from vqarc.app.cli import main

main()
