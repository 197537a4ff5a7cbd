import io

from lloydlab.resources import folder
from tests.live import until


class User:
    """One browser's worth of cookies against an app in this process."""

    def __init__(self, app, **headers):
        self.app, self.client, self.headers = app, app.test_client(), headers
        self.store = app.extensions["lloydlab"]

    def ask(self, method, path, body=None, **options):
        return self.client.open(f"/api/{path}", method=method, json=body, **{"headers": self.headers, **options})

    def call(self, method, path, body=None):
        response = self.ask(method, path, body)
        assert response.status_code < 300, response.text
        return response.json if response.data else None

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, body=None):
        return self.call("POST", path, body)

    def send(self, content, name="table.csv", path="datasets", **fields):
        content = content.encode() if isinstance(content, str) else content
        return self.client.post(
            f"/api/{path}", data={"file": (io.BytesIO(content), name), **fields}, headers=self.headers
        )

    def upload(self, content=None, **options):
        response = self.send(content or (folder("datasets") / "iris.csv").read_bytes(), **options)
        assert response.status_code == 201, response.text
        return response.json["id"]

    def session(self, dataset_id=None, **settings):
        return self.post("sessions", {"dataset_id": dataset_id or self.upload(), "k": 3, **settings})["id"]

    def run(self, session_id):
        """Every iteration, one request each."""
        steps = [self.get(f"sessions/{session_id}/iterations/0")]
        while not steps[-1]["last"]:
            steps.append(self.get(f"sessions/{session_id}/iterations/{len(steps)}"))
        return steps

    def last(self, session_id):
        return self.get(f"sessions/{session_id}/iterations/100000")

    def ended(self, job):
        return until(lambda: (now := self.get(f"jobs/{job['id']}"))["status"] not in ("queued", "running") and now)

    def stranger(self, **headers):
        return User(self.app, **headers)
