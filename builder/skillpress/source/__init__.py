"""Reading a repository: git objects, the working tree, plain folders and history."""
