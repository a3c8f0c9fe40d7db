"""One module for each problem, with a function `build` whose keywords are its options."""
