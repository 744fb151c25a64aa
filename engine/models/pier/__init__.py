"""The pier models of both methods. Loading and scoring need neither scikit-learn nor XGBoost."""

from .distribution import Prediction
from .history import SiteEffect, site_effect, soundings
from .model import MEMBERS, PierModel
from .storage import flow_model, load_model

__all__ = [
    "MEMBERS",
    "PierModel",
    "Prediction",
    "SiteEffect",
    "flow_model",
    "load_model",
    "site_effect",
    "soundings",
]
