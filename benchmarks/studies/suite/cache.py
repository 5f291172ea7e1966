"""Keep a long study's runs in a file, so that it can be stopped and taken up again."""

import json


class Cache:
    """A function whose results are remembered, and with a path also written there."""

    def __init__(self, function, path=None):
        self._function, self._path, self._done = function, path, {}
        if path and path.exists():
            for line in path.read_text().splitlines():
                self._done |= json.loads(line)

    def __call__(self, *arguments):
        if (key := json.dumps(arguments)) not in self._done:
            self._done[key] = self._function(*arguments)
            if self._path:
                with self._path.open("a") as file:
                    print(json.dumps({key: self._done[key]}), file=file)
        return self._done[key]
