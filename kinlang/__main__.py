from kinlang.cli.main import main

main()
