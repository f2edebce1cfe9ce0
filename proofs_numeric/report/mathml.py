"""Statements as HTML: prose stays text, and LaTeX between dollars becomes MathML, which browsers set by themselves."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

FORMULA = re.compile(r"\$\$(.+?)\$\$|\$(.+?)\$", re.DOTALL)
ACTIVE_ATTRIBUTES = ("href", "style", "class")  # \href, \style and \class would let a statement act on the page


def statement_html(statement: str) -> Markup:
    pieces = FORMULA.split(statement)  # prose, a displayed formula or None, an inline one or None, prose, ...
    marked: list[str] = [pieces[0]]
    for displayed, inline, prose in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        marked += [_formula(displayed or inline, "block" if displayed else "inline"), prose]
    return Markup("").join(marked)


def _formula(latex: str, display: str) -> Markup:
    try:
        tree = convert_to_element(latex, display=display)
    except Exception:  # its errors share no base class, and a slip in a formula should not cost the report
        return Markup("<code>{}</code>").format(latex)
    # The tree spells characters as entities. `convert` unescapes the serialised text, and with it any < of the user's.
    for element in tree.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib = {name: value for name, value in element.attrib.items() if name not in ACTIVE_ATTRIBUTES}
        if element.tag == "mo" and element.text in tuple("()[]|‖") and "fence" not in element.attrib:
            element.set("stretchy", "false")  # as in LaTeX, where only \left and \right stretch
    return Markup(tostring(tree, encoding="unicode"))
