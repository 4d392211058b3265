from graphire_stream.cli.main import main

main()
