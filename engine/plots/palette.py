"""Colours that survive colour blindness: Okabe and Ito's palette, and three greys."""

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY = "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#1F2933", "#6B7280", "#E5E7EB"
