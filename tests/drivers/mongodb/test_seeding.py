"""`db-mcp seed --mongodb`."""

import datetime


def test_the_demos_documents_are_loaded_and_what_is_there_is_kept(server, db_mcp, serve):
    database = server.create("seeded")
    database.native.support_tickets.insert_one({"_id": "mine"})
    first = db_mcp("seed", "--mongodb", database.source)
    assert (
        first.stdout == "Wrote seeded.product_reviews\nKept  seeded.support_tickets (it was already there)\n"
    )
    assert sorted(database.native.list_collection_names()) == ["product_reviews", "support_tickets"]
    assert list(database.native.support_tickets.find()) == [{"_id": "mine"}]

    reviews = list(database.native.product_reviews.find())
    assert isinstance(reviews[0]["reviewed_at"], datetime.datetime)
    assert serve("mongomock://demo").rows("SELECT count(*), sum(rating) FROM product_reviews") == [
        [len(reviews), sum(review["rating"] for review in reviews)]
    ]
    before = database.fingerprint()
    assert "Wrote" not in db_mcp("seed", "--mongodb", database.source).stdout
    assert database.fingerprint() == before


def test_a_wrong_password_is_named_and_not_shown(server, db_mcp):
    done = db_mcp("seed", "--mongodb", server.create("unseeded").source.replace("canary-", "canary-wrong-"))
    assert done.returncode == 1 and "Authentication failed" in done.stderr and "canary" not in done.stderr
