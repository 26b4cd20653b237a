"""`python -m rfpa_cli`, for where pip's scripts are not on the PATH."""

from rfpa_cli.main import main

main()
