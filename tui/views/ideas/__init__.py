"""Views that need no model. Each shows one idea, by a computation in `engine/ideas/`."""

from nlplab.tui.views.ideas.backprop import BackpropView
from nlplab.tui.views.ideas.depth import DepthView
from nlplab.tui.views.ideas.norms import NormsView
from nlplab.tui.views.ideas.symmetry import SymmetryView
from nlplab.tui.views.ideas.units import UnitsView

IDEAS = (BackpropView, SymmetryView, UnitsView, DepthView, NormsView)
