"""What other programs call the inventory's columns, the likeliest first.

They are BSDMS (the USGS's Bridge Scour Data Management System), HEC-RAS's profile tables and scour report,
and FHWA's Hydraulic Toolbox. HEC-RAS's hydraulic depth and total velocity are left out: as means over the
whole section, they understate the flow at a pier.
"""

OTHER_HEADERS = {
    "bridge_id": ("site id", "site name"),
    "width": ("width of pier", "effective pier width", "effect pier width"),
    "length": ("length of pier",),
    "attack_angle": ("skew to flow", "pier skew to flow", "pier angle", "flow skew"),
    "velocity": (
        "approach vel",
        "velocity upstream",
        "velocity upstream of pier",
        "upstream velocity",
        "vel chnl",
    ),
    "depth": ("depth upstream", "depth upstream of pier", "upstream depth", "max chl dpth"),
    "return_period": ("return interval", "flood frequency", "ARI"),
    "d50": ("grain size d50", "bed material d50"),
    "sigma_g": ("sigma bed material",),
    "bed": ("bed material",),
    "discharge": ("Q total",),
    "energy_slope": ("E.G. slope",),
    "water_surface_elevation": ("W.S. elev", "water surface elev"),
    "thalweg_elevation": ("min ch el",),
}
