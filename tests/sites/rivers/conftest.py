"""A small made-up HEC-RAS project, in feet: five sections of Elm Creek, and a bridge on two piers."""

from pathlib import Path

import numpy as np
import pytest

GROUND = np.array(
    [(0, 125), (100, 108), (400, 106), (420, 100), (480, 98), (540, 100), (560, 106), (860, 108), (1000, 125)]
)
SECTIONS = [("5", 400, 0.9), ("4", 300, 0.5), ("3", 60, 0.2), ("2", 500, 0.1), ("1", 0, -0.4)]  # length, rise
FLOWS = """Number of Profiles= 2
Profile Names=100-yr,500-yr
River Rch & RM=Elm Creek,Main            ,5
    8000   11000
Boundary for River Rch & Prof#=Elm Creek,Main            , 1
Dn Type= 3
Dn Slope=0.001
Boundary for River Rch & Prof#=Elm Creek,Main            , 2
Dn Type= 3
Dn Slope=0.001
"""


def block(values, across=10):
    cells = [" " * 8 if value is None else f"{value:8.6g}" for value in np.ravel(values)]
    return "".join("".join(cells[at : at + across]) + "\n" for at in range(0, len(cells), across))


def section(name, length, rise):
    dead = f"#XS Ineff= 2 , 0 \n{block([None, 360, 118, 600, 0, 118], 9)}Permanent Ineff=\n       F       F\n"
    return (
        f"Type RM Length L Ch R = 1 ,{name:8},{length},{length},{length}\n"
        "BEGIN DESCRIPTION:\nBank Sta=moved in 1998\nEND DESCRIPTION:\n"
        f"#Sta/Elev= {len(GROUND)} \n{block(GROUND + np.array([0, rise]))}"
        f"#Mann= 3 , 0 , 0 \n{block([0, 0.08, 0, 400, 0.035, 0, 560, 0.08, 0], 9)}"
        f"{dead if name in '23' else ''}Bank Sta=400,560\nXS Rating Curve= 0 ,0\nExp/Cntr=0.5,0.3\n\n"
    )


def bridge():
    deck = block([0, 370, 370, 590, 590, 1000]) + block([118] * 6) + block([0, 0, 114, 114, 0, 0])
    piers = "".join(
        f"Pier Skew, UpSta & Num, DnSta & Num=  ,{at}, 2 ,{at}, 2 , 0 , 0 , 0 ,,\n"
        + 2 * (block([3, 3]) + block([0, 115]))
        for at in (450, 510)
    )
    return (
        "Type RM Length L Ch R = 3 ,2.5     ,,,\nBridge Culvert--1,0,-1,-1, 0 \n"
        "Deck Dist Width WeirC Skew NumUp NumDn MinLoCord MaxHiCord MaxSubmerge Is_Ogee\n"
        f"10,40,2.6,0, 6, 6, , , 0.95, 0, ,,,\n{2 * deck}{piers}BR Coef=-1 , 0 , 0 ,, 0 ,,,0.8,0,,0,\n\n"
    )


def elm_creek():
    nodes = [section(*each) for each in SECTIONS]
    return {
        "prj": "Proj Title=Elm\nCurrent Plan=p01\nEnglish Units\n",
        "p01": "Plan Title=Elm\nGeom File=g01\nFlow File=f01\nSubcritical Flow\nFriction Slope Method= 1 \n",
        "g01": "River Reach=Elm Creek       ,Main            \n"
        + "".join([*nodes[:3], bridge(), *nodes[3:]]),
        "f01": FLOWS,
    }


@pytest.fixture
def project(tmp_path):
    """Write the project and return its plan. A keyword names a file, with (old, new, ...) texts to change in it."""

    def write(**changes):
        for extension, text in elm_creek().items():
            edits = changes.get(extension, ())
            for old, new in zip(edits[::2], edits[1::2], strict=True):
                assert old in text, old
                text = text.replace(old, new)
            Path(tmp_path, f"Elm.{extension}").write_text(text, encoding="cp1252", newline="\r\n")
        return tmp_path / "Elm.p01"

    write.block, write.section, write.ground, write.sections = block, section, GROUND, SECTIONS
    return write
