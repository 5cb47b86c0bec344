"""Pass rates and their confidence intervals, weighted by how the sample was taken."""
