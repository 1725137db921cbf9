from thinkaloud.cli import main

main()
