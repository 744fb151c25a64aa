"""Stress scenarios, design floods and hydrographs: each turns an inventory into perturbed inputs."""
