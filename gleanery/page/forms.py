"""Forms as a browser would send them."""

from collections.abc import Iterator
from typing import Any

from gleanery.page.parse import Element
from gleanery.text.normal import collapse

_NEVER_SENT = frozenset(("submit", "image", "button", "reset", "file", "password"))


def form_of(control: Element) -> Element | None:
    """A control's form. One opened inside a table is closed at once by the parser, but still owns what follows."""
    for form in control.iterancestors("form"):
        return form
    if next(control.getroottree().iter("form"), None) is None:
        return None
    preceding: Any = control.xpath("preceding::form[1][not(.//select or .//input[not(@type='hidden')])]")
    return preceding[0] if preceding else None


def controls_of(form: Element) -> list[Element]:
    tags = ("input", "select", "textarea", "button")
    if any(control.get("type") != "hidden" for control in form.iter("input", "select")):
        return list(form.iter(*tags))
    return [control for control in form.getroottree().iter(*tags) if form_of(control) is form]


def kind_of(control: Element) -> str:
    """`select`, `textarea`, or the type of an input or button."""
    if control.tag in ("input", "button"):
        return (control.get("type") or ("text" if control.tag == "input" else "submit")).lower()
    return str(control.tag)


def options_of(select: Element) -> list[tuple[str, str]]:
    """Each option's value and text."""
    return [_option(option) for option in select.iter("option") if option.get("disabled") is None]


def chosen_value(control: Element) -> str:
    if control.tag == "select":
        options = list(control.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None] or options[:1]
        return _option(chosen[-1])[0] if chosen else ""
    if control.tag == "textarea":
        return control.text or ""
    return control.get("value", "on" if kind_of(control) in ("checkbox", "radio") else "")


def default_fields(form: Element) -> Iterator[tuple[str, str]]:
    """What the form sends untouched, without its buttons. Passwords and files are never sent."""
    for control in controls_of(form):
        name, kind = control.get("name"), kind_of(control)
        if not name or kind in _NEVER_SENT or control.get("disabled") is not None:
            continue
        if kind not in ("checkbox", "radio") or control.get("checked") is not None:
            yield name, chosen_value(control)


def takes_personal_input(form: Element) -> bool:
    """Whether the form has a field for a password, a message, a file, an e-mail address or a telephone."""
    return any(kind_of(control) in ("password", "textarea", "file", "email", "tel") for control in controls_of(form))


def has_view_state(form: Element) -> bool:
    """Whether the form is an ASP.NET or JSF page's one form, which holds its lists and its login box alike."""
    return any(control.get("name", "").endswith(("VIEWSTATE", "ViewState")) for control in controls_of(form))


def button_fields(button: Element) -> dict[str, str]:
    """What pressing a button adds to its form."""
    name = button.get("name")
    if name and kind_of(button) == "image":
        return {f"{name}.x": "1", f"{name}.y": "1"}
    return {name: button.get("value", "")} if name and kind_of(button) == "submit" else {}


def _option(option: Element) -> tuple[str, str]:
    text = collapse("".join(map(str, option.itertext())))
    return option.get("value", text), text
