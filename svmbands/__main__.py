from svmbands.cli import main

main(prog_name="svmbands")
