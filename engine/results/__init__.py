"""The result dataset, the tables and views built from it, and writing them safely."""
