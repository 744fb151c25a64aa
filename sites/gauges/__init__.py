"""Stream gauges and river forecasts: the files and services of USGS and NOAA, and which bridge each serves."""
