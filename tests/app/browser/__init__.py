"""The pages in a headless browser. These tests share one browser and one `scourcast serve`."""
