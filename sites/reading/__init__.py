"""Behind `read_table`: a format gives a grid, its header gives a layout, and cells become values."""
