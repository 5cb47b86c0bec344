import re

from tests.signed_in import client_for


def test_only_a_script_under_this_versions_address_is_kept_by_the_browser(context):
    client = client_for(context)
    page = client.get("/agreement")
    [address] = re.findall(r'src="(/assets/\w+/start\.js)"', page.text)

    kept, plain = client.get(address), client.get("/assets/start.js")

    assert page.headers["Cache-Control"] == "no-store"
    assert "immutable" in kept.headers["Cache-Control"]
    assert (plain.headers["Cache-Control"], plain.text) == ("no-cache", kept.text)
    assert client.get("/assets/0123456789ab/start.js").status_code == 404
