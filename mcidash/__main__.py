from mcidash.cli import main

main()
