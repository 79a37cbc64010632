import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin

from ssg.model import File
from ssg.redact import redact
from ssg.redact.images import clean_image
from ssg.settings import RedactSettings

FORMATS = ["PNG", "JPEG", "GIF", "WEBP"]
PRIVATE = "where-and-who"


def picture(format, *, tagged=False, **options):
    if tagged:
        exif, text = Image.Exif(), PngImagePlugin.PngInfo()
        exif[0x013B], exif[0x0112] = PRIVATE, 6
        text.add_text("Author", PRIVATE)
        options |= {"exif": exif, "pnginfo": text, "comment": PRIVATE, "xmp": PRIVATE.encode()}
    buffer = io.BytesIO()
    Image.radial_gradient("L").resize((24, 16)).convert("RGB").save(buffer, format, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("progressive", [False, True])
def test_metadata_goes_and_the_picture_stays(format, progressive):
    data = picture(format, tagged=True, progressive=progressive)
    assert PRIVATE.encode() in data
    file, findings = redact(File(name="a", media_type="text/html", data=data + PRIVATE.encode()), RedactSettings())
    assert PRIVATE.encode() not in file.data
    assert file.media_type == f"image/{format.lower()}"
    assert [(finding.kind, finding.place) for finding in findings] == [("image", "file a")]
    image = Image.open(io.BytesIO(file.data))
    assert image.tobytes() == Image.open(io.BytesIO(data)).tobytes()
    assert dict(image.getexif()) == ({} if format == "GIF" else {0x0112: 6})
    assert redact(file, RedactSettings())[0] is file


@pytest.mark.parametrize("format", FORMATS)
def test_an_image_without_metadata_keeps_its_bytes(format):
    assert clean_image(picture(format))[0] == picture(format)


@pytest.mark.parametrize("format", ["PNG", "GIF", "WEBP"])
def test_an_animation_keeps_its_frames(format):
    data = picture(format, tagged=True, save_all=True, append_images=[Image.new("RGB", (24, 16), "red")], loop=0)
    assert Image.open(io.BytesIO(clean_image(data)[0])).n_frames == 2


@pytest.mark.parametrize("data", [b"<script>", picture("BMP"), *(picture(name)[:-20] for name in FORMATS)], ids=len)
def test_what_is_not_a_sound_image_is_dropped(data):
    file, findings = redact(File(name="a.png", data=data), RedactSettings())
    assert (file.data, file.name, findings[0].kind) == (b"", "a.png", "broken-image")


@settings(max_examples=200)
@given(st.sampled_from([picture(name, tagged=True) for name in FORMATS]), st.integers(0, 250), st.binary(max_size=4))
def test_damage_is_never_a_traceback(data, at, junk):
    cleaned, _ = clean_image(data[:at] + junk + data[at + len(junk) :])
    assert not cleaned or clean_image(cleaned)[0] in (cleaned, b"")
