"""One module for each command. Heavy imports go inside the command, so --help is quick."""
