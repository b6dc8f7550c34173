"""Someone at a real server's pages, without a browser."""

import re
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

PASSWORD = "correct horse battery"


class Visitor:
    def __init__(self, url, *handlers):
        self.url = url
        self._opener = build_opener(HTTPCookieProcessor(CookieJar()), ProxyHandler({}), *handlers)

    def get(self, path, data=None, headers=()):
        """The answer after any redirects, with its `status` and `body`."""
        try:
            answer = self._opener.open(Request(urljoin(self.url, path), data, dict(headers)), timeout=120)
        except HTTPError as refusal:
            answer = refusal
        with answer:
            answer.body = answer.read()
        return answer

    def post(self, path, form_page=None, headers=(), **fields):
        token = re.search(rb'csrfmiddlewaretoken" value="(\w+)', self.get(form_page or path).body)[1]
        data = urlencode({"csrfmiddlewaretoken": token, **fields}).encode()
        return self.get(path, data, {"Origin": self.url, **dict(headers)})

    def create_administrator(self, setup_link):
        assert self.post(setup_link, username="admin", password1=PASSWORD, password2=PASSWORD).status == 200
