"""A lab's settings file: where it is reached, who may sign in, and through which provider."""

import hashlib
import re
import secrets
import tomllib
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, HttpUrl, ValidationError

from mcidash.errors import InputError, unopened
from mcidash.paths import home
from mcidash.writing import private_folder, write_atomically

LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Provider(BaseModel, extra="forbid"):
    client_id: str
    client_secret: str
    server_metadata_url: HttpUrl


class Lab(BaseModel, extra="forbid"):
    url: HttpUrl
    users: list[str] = Field(min_length=1)
    provider: Provider
    certificate: Path | None = None
    key: Path | None = None

    @classmethod
    def read(cls, path: Path) -> "Lab":
        if not find_spec("authlib"):
            raise InputError('Signing in needs more. In mcidash\'s folder: pip install ".[lab]"')
        try:
            lab = cls.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
        except OSError as error:
            raise unopened(path, error) from error
        except ValidationError as error:  # whose own text would quote the secret
            causes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors())
            raise InputError(f'In "{path}", {" ".join(causes)}') from None
        except ValueError as error:
            raise InputError(f'"{path}" is not TOML. {error}') from error
        for url in (lab.url, lab.provider.server_metadata_url):
            if url.scheme != "https" and url.host not in LOOPBACK:
                raise InputError(f'In "{path}", {url} must start with https.')
        if lab.url.path != "/":
            raise InputError(f'In "{path}", url must be a host alone, with no path.')
        if lab.certificate or lab.key:
            lab.certificate, lab.key = (path.parent / (f or "") for f in (lab.certificate, lab.key))
            if not (lab.certificate.is_file() and lab.key.is_file()):
                raise InputError(f'In "{path}", certificate and key must each name a file.')
        return lab

    @property
    def origin(self) -> str:
        return str(self.url).rstrip("/")

    def folder_for(self, claims: Mapping[str, Any]) -> Path | None:
        """None unless the provider vouches for an address on the list."""
        email = str(claims.get("email", "")).lower()
        verified = claims.get("email_verified", True) in (True, "true")
        listed = email in (user.strip().lower() for user in self.users)
        if not (claims.get("is_logged_in") is True and email and verified and listed):
            return None
        # An address can pass to someone else. Only these two claims name a person for good.
        person = hashlib.sha256(repr((claims["iss"], claims["sub"])).encode()).hexdigest()[:16]
        return home() / "lab" / f"{re.sub('[^a-z0-9@._-]', '_', email)[:60]}-{person}"

    def auth(self) -> dict[str, str]:
        """Streamlit's `auth` secrets. The cookies' key is kept, so a restart signs nobody out."""
        kept = private_folder(home() / "lab") / "cookie-secret"
        if not kept.exists():
            write_atomically(kept, secrets.token_hex(32).encode())
        ours = {"redirect_uri": f"{self.origin}/oauth2callback", "cookie_secret": kept.read_text()}
        return ours | self.provider.model_dump(mode="json")
