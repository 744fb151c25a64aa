"""Published equations: pure, SI, compiled, for scalars or arrays."""
