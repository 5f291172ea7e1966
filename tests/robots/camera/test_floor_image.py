import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial import KDTree

from hbrl.core.errors import InputError
from hbrl.robots.camera.floor_image import NAMED_COLOURS, load_floor


@pytest.fixture(scope="module", params=["paper", "three-trails"])
def floor(request):
    return load_floor(request.param)


def transparent(image):
    """Keep only the trails, as a drawing program's layer has them."""
    layer = image.convert("RGBA")
    layer.putalpha(image.getchannel("B").point(lambda blue: 255 - blue))
    return layer.convert("RGBa")  # premultiplied, so that blurring spreads no hidden colour


def soft(image):
    return image.filter(ImageFilter.GaussianBlur(1.5))


FORMS = {
    "rgb.png": soft,
    "rgba.png": lambda image: soft(image).convert("RGBA"),
    "layer.png": lambda image: soft(transparent(image)).convert("RGBA"),
    "palette.png": lambda image: soft(image).quantize(64),
    "photo.jpg": soft,
    "sharp.jpg": lambda image: image,
}


def read_floor(path):
    return load_floor(str(path))


def stripes(path, colours, size=(400, 200)):
    image = Image.new("RGB", size, "blue")
    for k, colour in enumerate(colours):
        ImageDraw.Draw(image).rectangle((20 + 40 * k, 20, 35 + 40 * k, 119), colour)
    image.save(path)
    return path


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_an_image_gives_the_same_trails(floor, name, tmp_path):
    FORMS[name](Image.fromarray(floor.picture())).save(tmp_path / name)
    read = read_floor(tmp_path / name)
    assert read.names == floor.names
    assert np.mean(read.colours == floor.colours) > 0.99
    assert read.lengths == pytest.approx(floor.lengths, rel=0.02)
    for line, original in zip(read.lines, floor.lines, strict=True):
        assert KDTree(original).query(line)[0].max() < 6


def test_a_round_trail_is_as_long_as_its_circle():
    assert load_floor("three-trails").lengths == pytest.approx([2 * np.pi * 135] * 3, rel=0.02)


def test_a_blend_of_two_colours_is_not_taken_for_a_third(tmp_path):
    path = stripes(tmp_path / "floor.png", ["red", "blue", "purple"])
    soft(Image.open(path)).save(path)
    floor = read_floor(path)
    assert floor.names == ("blue", "red", "purple")
    assert not (floor.colours[:, :80] == 2).any()


def test_eight_trails_fit_and_the_top_of_the_image_is_north(tmp_path):
    names = list(NAMED_COLOURS)[1:9]
    floor = read_floor(stripes(tmp_path / "floor.png", [NAMED_COLOURS[n] for n in names[::-1]]))
    assert floor.names == ("blue", *names)
    assert floor.lines[-1].mean(axis=0) == pytest.approx([28, 130], abs=2)
    assert (floor.picture()[::-1] == floor.palette[floor.colours]).all()


@pytest.mark.parametrize(
    ("colours", "size", "words"),
    [
        ([], (400, 200), "no trail found"),
        (list(NAMED_COLOURS.values())[1:10], (400, 200), "more than 8 trail colours"),
        (["red"], (2001, 200), "is 2001×200; each side must have 100 to 2000 pixels"),
        (["red"], (400, 99), "is 400×99"),
    ],
)
def test_an_unfit_floor_is_refused(tmp_path, colours, size, words):
    with pytest.raises(InputError, match=f"floor.png: .*{words}"):
        read_floor(stripes(tmp_path / "floor.png", colours, size))


def test_16_bit_grey_keeps_its_shades(tmp_path):
    grey = Image.open(stripes(tmp_path / "floor.png", ["white", "grey"])).convert("L")
    Image.fromarray(np.uint16(grey) * 257).save(tmp_path / "floor.png")
    assert read_floor(tmp_path / "floor.png").names == ("black", "white", "grey")


def test_a_gradient_is_refused(tmp_path):
    Image.linear_gradient("L").save(tmp_path / "floor.png")
    with pytest.raises(InputError, match="no trail found"):
        read_floor(tmp_path / "floor.png")


def test_a_blot_is_refused(tmp_path):
    image = Image.open(stripes(tmp_path / "floor.png", ["red"]))
    ImageDraw.Draw(image).ellipse((200, 50, 240, 90), "yellow")
    image.save(tmp_path / "floor.png")
    with pytest.raises(InputError, match="the yellow patch is no trail"):
        read_floor(tmp_path / "floor.png")


def polygon(path, widths, turn=0.0, gap=0.0, colours=None):
    """Draw a loop whose sides have these widths, each less a gap. Return the sides' middles."""
    angles = turn + np.linspace(0, 2 * np.pi, len(widths) + 1)
    corners = 120 + 95 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    image = Image.new("RGB", (240, 240), "black")
    ends = corners[1:] - gap * np.diff(corners, axis=0)
    for side, width in enumerate(widths):
        colour = colours[side] if colours else "white"
        ImageDraw.Draw(image).line([*corners[side], *ends[side]], colour, width)
    image.save(path)
    return (corners[:-1] + ends) / 2 * (1, -1) + (0, 240)


@settings(max_examples=60)
@example([8, 4, 4, 4], np.pi / 4, 0.0)
@given(
    st.lists(st.integers(1, 9) | st.integers(10, 24), min_size=3, max_size=6),
    st.floats(0, np.pi),
    st.sampled_from([0.0, 0.1, 0.4]),
)
def test_every_side_of_a_loop_is_used_or_the_floor_is_refused(tmp_path_factory, widths, turn, gap):
    path = tmp_path_factory.mktemp("floor") / "floor.png"
    middles = polygon(path, widths, turn, gap)
    try:
        (line,) = read_floor(path).lines
    except InputError:
        assert min(widths) < 10
    else:
        assert KDTree(line).query(middles)[0].max() < 15


def test_a_thin_line_is_refused_with_its_place_whatever_its_colour(tmp_path):
    path = tmp_path / "floor.png"
    polygon(path, [12, 12, 2, 12], np.pi / 4, colours=["white", "white", "red", "white"])
    with pytest.raises(InputError, match=r"floor.png: the line at x=\d+, y=5\d .* too thin"):
        read_floor(path)


def test_a_thin_dashed_line_is_refused_and_specks_are_not(tmp_path):
    path = tmp_path / "floor.png"
    image = Image.open(stripes(path, ["red"]))
    for x in range(100, 380, 20):
        ImageDraw.Draw(image).rectangle((x, 50, x + 2, 52), "red")
    image.save(path)
    assert read_floor(path).trails == 1
    for x in range(100, 380, 20):
        ImageDraw.Draw(image).line((x, 150, x + 10, 150), "red", 2)
    image.save(path)
    with pytest.raises(InputError, match="too thin"):
        read_floor(path)


def test_a_run_keeps_the_floor_that_it_was_made_on(tmp_path):
    polygon(path := tmp_path / "kept.0123abcd.png", [8, 4, 4, 4], np.pi / 4)
    assert read_floor(path).trails == 1


def test_an_unreadable_floor_is_refused(tmp_path):
    path = tmp_path / "floor.png"
    with pytest.raises(InputError, match="No such file"):
        read_floor(path)
    path.write_bytes(stripes(path, ["red"]).read_bytes()[:200])
    with pytest.raises(InputError, match="not a whole PNG or JPEG"):
        read_floor(path)
    with pytest.raises(InputError, match="unknown floor 'papr'; choose from paper, three-trails"):
        load_floor("papr")
