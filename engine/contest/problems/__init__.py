"""One file a problem: how to read, solve, write, generate and shrink its inputs."""
