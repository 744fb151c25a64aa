"""The one-pier page."""

import json
import os
import signal

import pytest

from .driving import expect, fits_a_phone, printed

pytestmark = pytest.mark.xdist_group("browser")

PIER = "#one-pier?units=us&width=8&velocity=9&depth=14&d50=0.6"


def tiles(page):
    """The three headline figures, once they are those of the inputs."""
    expect(page.locator("#pier-result")).to_have_attribute("aria-busy", "false")
    return page.locator("#pier-result .tile strong").all_inner_texts()


def test_a_pier_typed_by_keyboard_gives_the_command_lines_figures(page, address, scourcast):
    typed = "--width 8ft --velocity 9ft/s --depth 14ft --d50 0.6mm --duration 12h"
    pier = json.loads(scourcast("predict", *typed.split(), "--json").out)
    page.goto(address)
    expect(page.get_by_text("These inputs are an example")).to_be_visible()
    page.get_by_label("Width (ft)", exact=True).select_text()
    for figure in ("8", "9", "14", "0.6"):
        page.keyboard.type(figure)
        page.keyboard.press("Tab")
    page.get_by_text("More inputs").press("Enter")
    page.get_by_label("Duration (h)").fill("12")

    headline = [pier["scour"], pier["scour_upper"], pier["equations"]["hec18"]]
    assert tiles(page) == [f"{value:.2f} ft" for value in headline]
    expect(page.get_by_text("These inputs are an example")).to_be_hidden()
    spread = page.get_by_role("img", name="Scour by member and equation").locator("text[x='478']")
    assert spread.all_text_contents() == [
        f"{value:.1f}" for value in (pier["members"] | pier["equations"]).values()
    ]
    assert page.locator("#pier-result tbody td:nth-child(7)").all_inner_texts() == [
        f"{cell['scour_upper']:.1f}" for cell in pier["scenarios"].values()
    ]
    page.get_by_label("Metres").check()
    expect(page.get_by_label("Width (m)", exact=True)).to_have_value("2.4384")
    assert tiles(page) == [f"{value * 0.3048:.2f} m" for value in headline]
    assert fits_a_phone(page)


def test_reload_back_and_a_copied_address_keep_the_pier(page, address):
    page.goto(address)
    example = tiles(page)
    page.get_by_label("Metres").check()
    page.fill("#width", "3.1")
    page.fill("#d50", "")
    page.select_option("#nose", "square")
    page.get_by_text("More inputs").click()
    page.fill("#sigma_g", "2.5")
    page.select_option("#pier-confidence", "0.99")
    mine = tiles(page)
    assert mine != example

    def is_mine(tab):
        expect(tab.locator("#sigma_g")).to_be_visible()
        assert tiles(tab) == mine
        assert [tab.input_value(name) for name in ("#width", "#d50", "#nose")] == ["3.1", "", "square"]

    page.reload()
    is_mine(page)
    copy = page.context.new_page()
    copy.goto(page.url)
    is_mine(copy)
    copy.close()
    page.goto("about:blank")
    page.go_back()
    is_mine(page)
    page.get_by_role("link", name="An inventory").click()
    page.reload()
    page.get_by_role("link", name="One pier").click()
    is_mine(page)
    page.go_back()
    page.go_back()
    is_mine(page)


def test_a_damaged_address_is_not_passed_off_as_a_pier(page, address):
    page.goto(f"{address}{PIER}&skew=30")
    expect(page.locator("#pier-unknown")).to_contain_text("skew=30")
    page.goto(f"{address}{PIER}&nose=wavy")
    expect(page.get_by_role("alert")).to_contain_text("Nose:")
    page.goto(f"{address}#one-pier?units=us&width=8&veloc")
    expect(page.get_by_role("alert")).to_have_text("Velocity, depth: missing.")


def test_a_figure_comes_back_from_the_other_units_as_typed(page, address):
    page.goto(address + "#one-pier?units=si&width=3.1&velocity=2&depth=4")
    metric = tiles(page)
    page.get_by_label("Feet").check()
    expect(page.locator("#width")).to_have_value("10.171")
    page.reload()
    expect(page.locator("#width")).to_have_value("10.171")
    page.get_by_label("Metres").check()
    expect(page.locator("#width")).to_have_value("3.1")
    assert tiles(page) == metric


def test_a_print_has_every_input(page, address):
    page.goto(f"{address}{PIER}&duration=12.5&d84=1.7&pier_type=group")
    page.get_by_text("More inputs (3 given)").click()
    figures = tiles(page)
    first = printed(page)[0]
    assert all(text in first for text in ["8 ft", "12.5 h", "D84", "1.7 mm", "group", "field", figures[0]])


@pytest.mark.skipif(os.name != "posix", reason="only POSIX can suspend the server")
def test_with_the_server_hung_the_old_answer_fades_then_goes_and_the_new_one_comes(page, address, server):
    page.goto(address + PIER)
    old = tiles(page)
    server.process.send_signal(signal.SIGSTOP)
    try:
        page.fill("#width", "16")
        expect(page.get_by_text("The faded figures are for the earlier ones")).to_be_in_viewport()
        expect(page.locator("#pier-result")).to_have_css("opacity", "0.35")
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        expect(page.locator("#pier-result")).to_be_empty()
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert float(tiles(page)[0].split()[0]) > float(old[0].split()[0])


def test_nose_and_skew_are_in_sight_and_the_terms_are_explained(page, address):
    page.goto(address + PIER)
    straight = tiles(page)
    page.get_by_label("Nose").select_option("round")
    rounded = tiles(page)
    page.get_by_label("Length").fill("30")
    page.get_by_label("Skew").fill("30")
    assert straight != rounded != tiles(page)
    expect(page.locator("#pier-assumed")).to_contain_text("the flow meets a width of 21.9 ft")
    terms = page.locator(".glossary dt").all_inner_texts()
    assert {*page.locator(".scenarios tbody th").all_inner_texts(), "Field method", "Published method"} <= {
        *terms
    }


@pytest.mark.parametrize("size", [{"width": 360, "height": 640}, {"width": 1280, "height": 450}])
def test_an_error_is_in_sight_and_in_the_forms_words(page, address, size):
    page.set_viewport_size(size)
    page.goto(address + PIER)
    page.fill("#velocity", "40")
    expect(page.locator("#velocity-remark")).to_contain_text("Beyond the data")
    page.get_by_text("More inputs").click()
    page.locator("#sigma_g").click()
    page.fill("#sigma_g", "0.5")
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("Gradation")
    expect(alert).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#sigma_g-remark")).to_be_visible()
    expect(page.locator("#sigma_g")).to_have_attribute("aria-invalid", "true")
    expect(page.locator("#pier-result")).to_be_empty()
    assert "_" not in alert.inner_text()


@pytest.mark.parametrize(
    ("inputs", "warning"),
    [
        ("velocity=6&depth=10&d50=100&bed=cohesive", "Check the inputs: a cohesive bed"),
        ("velocity=6&depth=2&d50=900", "Check the inputs: the median stone"),
        ("velocity=40&depth=1.4", "Check the inputs: a Froude number"),
        ("velocity=6&depth=10&d50=1&sigma_g=99", "Check the inputs: no river bed"),
        ("velocity=6&depth=10&d50=999", "D50: 999 is taken as blank"),
    ],
)
def test_inputs_that_give_too_low_an_answer_get_one_warning(page, address, inputs, warning):
    page.goto(f"{address}#one-pier?units=us&width=5&{inputs}")
    expect(page.locator("#pier-result .callout").filter(has_not_text="beyond the data")).to_contain_text(
        [warning]
    )
    assert "row 1" not in page.inner_text("#pier-result") and "See the warning" in page.text_content(
        "#pier-brief"
    )


def test_skew_needs_no_length_at_a_cylinder_is_projected_once_and_blunts_a_sharp_nose(page, address):
    def hec18(inputs):
        page.goto(f"{address}#one-pier?units=us&velocity=6&depth=10&{inputs}")
        page.reload()
        return tiles(page)[2]

    assert hec18("width=5&nose=circular&attack_angle=30") == hec18("width=5&nose=circular")
    assert hec18("width_normal=8&nose=round&attack_angle=30") == hec18("width=8&nose=round")
    skewed = "width=5&length=20&attack_angle=85&nose="
    assert hec18(skewed + "sharp") == hec18(skewed + "round")
