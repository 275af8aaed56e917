"""Nothing hidden may bear on a reply: two databases that differ only in what is hidden must answer alike."""

import json
import random

import pytest
from support.harness import ToolError

HIDDEN = ["people.SSN", "people.card.number", "people.visits.secret*", "pin"]
PATHS = [
    *("_id", "name", "ssn", "pin", "x", "card", "card.brand", "card.number"),
    *("visits", "visits.city", "visits.secret_note", "visits.0", "visits.0.city", "visits.1.secret_note"),
    *("o", "o.name", "o.ssn", "o.card", "o.card.brand", "o.0.card.number"),
]


def fill(database, secret):
    database.native.people.insert_many(
        {
            "_id": i,
            "name": "ab"[i % 2],
            "ssn": secret(i),
            "card": {"brand": f"b{i}", "number": secret(i)},
            "visits": [{"city": "a", "secret_note": secret(i)}, {"city": "b", "secret_note": secret(i)}],
        }
        for i in range(3)
    )
    database.native.tags.insert_many({"_id": i, "name": "a", "pin": secret(i)} for i in range(2))
    return database


@pytest.fixture(scope="module")
def twins(server):
    made = fill(server.create("twin_a"), lambda i: i), fill(server.create("twin_b"), lambda i: f"canary{-i}")
    yield made
    for database in made:
        server.client.drop_database(database.name)


class Requests:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *makers):
        return self.random.choice(makers)()

    def path(self):
        return self.random.choice(PATHS if self.random.random() < 0.5 else ["_id", "name", "card.brand", "o"])

    def collection(self):
        return self.random.choice(["people", "people", "tags"])

    def expression(self):
        return self.pick(
            *[lambda: "$" + self.path()] * 5,
            lambda: self.random.choice(["$$ROOT", "$$CURRENT", "$$REMOVE", "$$ROOT." + self.path()]),
            lambda: {"$type": self.expression()},
            lambda: {"$toInt": self.expression()},
            lambda: {"$getField": self.path()},
            lambda: {"$getField": {"field": "number", "input": self.expression()}},
            lambda: {"k": self.expression()},
        )

    def filter(self):
        return self.pick(
            lambda: {},
            lambda: {self.path(): {"$not": {"$type": "string"}}},
            lambda: {self.path(): {"$elemMatch": {"secret_note": 1}}},
            lambda: {"$nor": [{"$expr": {"$lt": [self.expression(), ""]}}]},
        )

    def projection(self):
        values = [1, 1, 1, True, 0, None, "text", {"$slice": 1}, {"$numberLong": "0"}, {"brand": 1}, {}]
        values += [{"$elemMatch": {"city": "a"}}, {"$literal": 0}, [], self.expression()]
        return {self.path(): self.random.choice(values) for _ in range(self.random.randint(1, 2))}

    def stage(self):
        joined = {"from": self.collection(), "as": self.random.choice(["o", "o", "card", "_id", "x.0"])}
        by_id = {"startWith": "$_id", "connectFromField": self.path(), "connectToField": self.path()}
        return self.pick(
            lambda: {"$match": self.filter()},
            lambda: {"$project": self.projection()},
            lambda: {"$set": {self.path(): self.expression()}},
            lambda: {"$unset": self.path()},
            lambda: {"$unwind": "$" + self.path()},
            lambda: {"$sort": {self.path(): -1, "_id": 1}},
            lambda: {"$replaceWith": self.expression()},
            lambda: {"$group": {"_id": None, "x": {"$push": self.expression()}}},
            lambda: {"$lookup": joined | {"localField": self.path(), "foreignField": self.path()}},
            lambda: {"$lookup": joined | {"pipeline": [self.stage()]}},
            lambda: {"$graphLookup": joined | by_id | {"restrictSearchWithMatch": {"_id": 1}}},
            lambda: {"$unionWith": {"coll": self.collection(), "pipeline": [self.stage()]}},
            lambda: {"$facet": {"o": [self.stage()]}},
        )

    def request(self):
        return {"collection": self.collection()} | self.pick(
            lambda: {"filter": self.filter(), "projection": self.projection()},
            lambda: {"pipeline": [self.stage(), self.stage()]},
            lambda: {"pipeline": [self.stage(), self.stage(), {"$project": self.projection()}]},
        )


@pytest.fixture
def mcp(serve, configure, twins):
    return serve(*configure(**{d.name: {"url": d.source, "hidden_columns": HIDDEN} for d in twins}))


def test_replies_do_not_depend_on_hidden_values(mcp, twins):
    def reply(database, request):
        try:
            return mcp.call("run_mongo", database=database.name, **request)
        except ToolError as error:
            return str(error).replace(database.name, "")

    requests = Requests(seed=1)
    answered = 0
    for _ in range(2000):
        request = requests.request()
        first, second = (reply(database, request) for database in twins)
        assert first == second, request
        answered += isinstance(first, dict)
    assert answered > 200


def test_a_refusal_says_what_to_project(mcp):
    people = {"database": "twin_a", "collection": "people"}
    assert mcp.error("run_mongo", **people).endswith(": _id, name, card.brand, visits.city.")
    assert mcp.error("run_mongo", **people, projection={"card": 1}).endswith(": card.brand.")
    positional = {"filter": {"visits.city": "a"}, "projection": {"visits.city.$": 1}}
    assert mcp.error("run_mongo", **people, **positional).endswith(": visits.city.")
    projection = dict.fromkeys(["_id", "name", "card.brand", "visits.city"], 1)
    result = mcp.call("run_mongo", **people, projection=projection, limit=1)
    assert result["rows"] == [[0, "a", {"brand": "b0"}, [{"city": "a"}, {"city": "b"}]]]


def test_a_field_that_no_sample_held_is_hidden_too(mcp):
    message = mcp.error("run_mongo", database="twin_a", collection="people", projection={"pin": 1})
    assert message.startswith("Unknown column")


def test_a_wildcard_hides_a_nested_field_that_the_sample_missed(server, serve, configure):
    database = server.create(
        "late_field", json.dumps([{"insert": "users", "documents": [{"login": {"name": "a"}}]}])
    )
    mcp = serve(*configure(db={"url": database.source, "hidden_columns": ["users.*_token"]}))
    request = {"collection": "users", "projection": {"login": 1, "_id": 0}}
    assert mcp.call("run_mongo", **request)["rows"] == [[{"name": "a"}]]
    database.native.users.insert_one({"login": {"keys": [{"api_token": "canary"}]}})
    message = mcp.error("run_mongo", **request)
    assert "hidden field" in message and "api_token" not in message
