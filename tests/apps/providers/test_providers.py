from tests.standin import says


def test_saving_again_keeps_the_address_and_the_key(owner, stand_in):
    base = f"{stand_in.root}/models"
    provider = owner.add_provider(f"{base}/chat/completions", key="sk-kept-across-saves")
    owner.post(f"/providers/{provider}/", name="Renamed", base_url=base)
    owner.post(f"/providers/{provider}/test/")
    seen = stand_in.seen[-1]
    assert (seen.path, seen.headers["authorization"]) == ("/models/models", "Bearer sk-kept-across-saves")


def test_an_offer_must_name_a_model(owner, stand_in):
    offer = {"offered": "on", "offered_models": ",\r\n,", "daily_tokens": 9000, "most_output_tokens": 100}
    answer = owner.post("/providers/add/custom/", name="x", base_url=stand_in.url, **offer)
    assert "Name the models" in answer.text


def test_a_request_that_never_left_costs_no_allowance(owner, stand_in):
    provider = owner.add_provider(
        stand_in.url, offered="on", offered_models="small", daily_tokens=7000, most_output_tokens=100
    )
    stand_in.close()
    member = owner.bring_in()
    member.run(member.new_session(provider=provider, model="small"), until="error")
    assert f"{member.name} Stand-in 0 " in owner.reads("/team/")


def test_an_address_stays_out_of_exports_after_its_provider_is_gone(owner, stand_in):
    host = stand_in.root.removeprefix("http://")
    stand_in.will(says(f"Served by {host}"))
    provider = owner.add_provider(stand_in.url)
    session = owner.new_session(provider=provider, endpoint="chat")
    owner.run(session)
    owner.post(f"/providers/{provider}/delete/")
    assert (host in owner.get(session).text, host in owner.get(f"{session}export/").text) == (True, False)


def test_an_offer_must_leave_room_for_one_reply(owner, stand_in):
    offer = {"offered": "on", "offered_models": "small", "daily_tokens": 3000, "most_output_tokens": 4096}
    answer = owner.post("/providers/add/custom/", name="x", base_url=stand_in.url, **offer)
    assert "The daily allowance must be larger" in answer.text


def test_code_for_a_private_provider_asks_for_its_address(owner, stand_in):
    session = owner.new_session(provider=owner.add_provider(stand_in.url))
    page = owner.get(f"{session}wire/?view=code&language=curl").text
    assert ("OPENAI_BASE_URL=..." in page, "api.openai.com" in page) == (True, False)
