# SPDX-License-Identifier: GPL-3.0-or-later
"""Learn whether dnf would accept a package's signature. The node imports no key."""

import base64
import configparser
import contextlib
import fnmatch
import http.client
import os
import re
import string
import time
import urllib.request
from typing import Dict, List, Mapping, Tuple
from urllib.parse import quote, unquote, urlsplit

from .._common import _network
from .._common._process import NodeError, run
from .._common._types import Json
from . import _openpgp
from ._package_tools import ASK_SECONDS, edited, edited_directory

Options = Mapping[str, str]

_HEADER_BYTES = 256 * 1024
_YES = ("1", "yes", "true", "on")
_VERDICT = re.compile(r"^ +Header .*signature.*: (OK|NOKEY|NOTTRUSTED|BAD)$", re.I | re.M)
_SIGNATURE = "%|RSAHEADER?{%{RSAHEADER}}:{%|DSAHEADER?{%{DSAHEADER}}|}|"
_OVERRIDES = ("/usr/share/dnf5/repos.override.d", "/etc/dnf/repos.override.d")
_FETCH_ERRORS = (OSError, ValueError, http.client.HTTPException)


def options_of(source_set: Dict[str, str]) -> Dict[str, Options]:
    """By repository, its options over those of dnf.conf, with dnf 5's overrides."""
    main = _sections(edited("/etc/dnf/dnf.conf", {})).get("main", {})
    found = {name: {**main, **one} for text in source_set.values() for name, one in _sections(text).items()}
    files = {name: text for directory in _OVERRIDES for name, text in edited_directory(directory, {}).items()}
    for file in sorted(fnmatch.filter(files, "*.repo")):
        for pattern, override in _sections(files[file]).items():
            for name in fnmatch.filter(found, pattern):
                found[name].update(override)
    return dict(found)


def checks_packages(options: Options) -> bool:
    return options.get("pkg_gpgcheck", options.get("gpgcheck", "0")).lower() in _YES


def of_metadata(options: Options) -> Json:
    """The key that `repo_gpgcheck` uses, which dnf takes from `gpgkey` and not from rpm."""
    if options.get("repo_gpgcheck", "0").lower() not in _YES:
        return {}
    return _openpgp.longest_lived(None, _published(options)[0])


def of_package(options: Options, url: str, directory: str) -> Json:
    """The key that signed the package, with an `error` if an install would stop at it."""
    package = f"{directory}/header.rpm"
    try:
        with open(package, "wb") as stream:
            stream.write(_download(url, options))
    except _FETCH_ERRORS:
        return {}  # dnf has ways to a repository that we lack, such as plugins and SOCKS proxies
    signature = run(
        ["rpm", "--query", "--nosignature", "--nodigest", "--queryformat", _SIGNATURE, "--package", package]
    )
    if signature.status:
        return {}
    names = _openpgp.signers(bytes.fromhex(signature.out))
    verdicts = _verdicts(package, [])
    if verdicts == ["unsigned"]:
        return {"error": "its packages are not signed, and gpgcheck is on", "certain": True}
    if not names or not verdicts:
        return {}
    imported = run(
        ["rpm", "--query", "--queryformat", "%{DESCRIPTION}\n", "gpg-pubkey"], timeout=ASK_SECONDS
    ).out.encode()
    key = _openpgp.longest_lived(names, {"": imported})
    if "OK" in verdicts:
        return key
    # dnf imports a key that rpm lacks. It does not replace one that rpm has, unless a plugin of dnf 5 does.
    if not key or (has_expired(key) and os.path.exists("/etc/dnf/libdnf5-plugins/expired-pgp-keys.conf")):
        keyrings, failure = _published(options)
        if failure:
            return {**key, **failure}
        database = _private_database(keyrings, directory)
        key = _openpgp.longest_lived(names, keyrings)
        if "OK" in _verdicts(package, database):
            return key
    if not key:
        error = f"its packages are signed with the key {', '.join(names)}, which is neither imported nor in gpgkey"
        return {"error": error, "certain": True}
    error = f"rpm does not accept the signature by the key {key['id']}"
    return {**key, "error": error, "certain": has_expired(key) or "BAD" in verdicts, "expired": has_expired(key)}


def verify(options: Options, package: str, directory: str) -> None:
    """Raise NodeError unless a whole package is signed with a key that the node has imported, or that gpgkey names."""

    def accepted(database: List[str]) -> bool:
        whole = not run(["rpmkeys", *database, "--checksig", package], timeout=ASK_SECONDS).status
        return whole and "OK" in _verdicts(package, database)

    if not accepted([]):
        keyrings, failure = _published(options)
        if not accepted(_private_database(keyrings, directory)):
            reason = failure.get("error", "it has no valid signature by a key that is imported or in gpgkey")
            raise NodeError(f"{os.path.basename(package)} cannot be verified: {reason}")


def _private_database(keyrings: Dict[str, bytes], directory: str) -> List[str]:
    """Options with which rpmkeys trusts these keys, and not the node's."""
    database = ["--dbpath", f"{directory}/rpmdb"]
    for keyring in keyrings.values():
        with open(f"{directory}/key.asc", "wb") as stream:  # rpmkeys cannot import from a pipe
            stream.write(keyring)
        run(["rpmkeys", *database, "--import", f"{directory}/key.asc"], timeout=ASK_SECONDS)
    return database


def has_expired(key: Json) -> bool:
    return (key.get("expires") or _openpgp.NEVER) <= time.time()


def _verdicts(package: str, database: List[str]) -> List[str]:
    """Of the header's signatures. The payload is cut off, so the exit status says nothing."""
    said = run(["rpmkeys", *database, "--checksig", "--verbose", package], timeout=ASK_SECONDS).out
    return ["unsigned"] if "digest: OK" in said and "signature" not in said.lower() else _VERDICT.findall(said)


def _published(options: Options) -> Tuple[Dict[str, bytes], Json]:
    """The keys that `gpgkey` names, and the first failure to get one."""
    found: Dict[str, bytes] = {}
    for url in options.get("gpgkey", "").replace(",", " ").split():
        try:
            found[url] = _download(_substituted(url), options)
        except _FETCH_ERRORS as error:
            reason = getattr(error, "reason", error)
            code = getattr(error, "code", None)
            # dnf may log in, or expand a variable, in a way that we do not.
            certain = (code in (404, 410) or isinstance(reason, FileNotFoundError)) and "$" not in url
            why = f"status {code}" if code else getattr(reason, "strerror", None) or type(error).__name__
            return found, {"error": f"the signing key {url} cannot be fetched ({why})", "certain": certain}
    return found, {}


def _substituted(url: str) -> str:
    if "$" not in url:
        return url
    release = run(["rpm", "--query", "--queryformat", "%{VERSION}\n", "--whatprovides", "system-release"]).out
    variables = {name: text.strip() for name, text in edited_directory("/etc/dnf/vars", {}).items()}
    known = {"basearch": os.uname().machine, "releasever": re.split(r"[.\s]", release)[0]}
    try:
        return string.Template(url).substitute({**known, **variables})
    except KeyError as error:
        raise ValueError(url) from error


def _download(url: str, options: Options) -> bytes:
    """The start of a file, through the repository's proxy and with its credentials and certificates."""
    context = _network.tls_context(options.get("sslverify", "1").lower() in _YES)
    context.load_default_certs()
    if options.get("sslcacert"):
        context.load_verify_locations(options["sslcacert"])
    if options.get("sslclientcert"):
        context.load_cert_chain(options["sslclientcert"], options.get("sslclientkey") or None, password="")
    proxy = options.get("proxy", "")
    if options.get("proxy_username"):
        login = (quote(options.get(name, ""), safe="") for name in ("proxy_username", "proxy_password"))
        proxy = proxy.replace("://", "://{}:{}@".format(*login), 1)
    proxies = {} if proxy == "_none_" else dict.fromkeys(("http", "https"), proxy) if proxy else None
    parts = urlsplit(url)
    request = urllib.request.Request(url.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1))
    request.add_header("Range", f"bytes=0-{_HEADER_BYTES - 1}")
    user = unquote(parts.username or "") or options.get("username")
    if user:
        secret = f"{user}:{unquote(parts.password or '') or options.get('password', '')}"
        request.add_unredirected_header("Authorization", "Basic " + base64.b64encode(secret.encode()).decode())
    handlers = urllib.request.ProxyHandler(proxies), urllib.request.HTTPSHandler(context=context)
    with urllib.request.build_opener(*handlers).open(request, timeout=8) as response:
        return bytes(response.read(_HEADER_BYTES))


def _sections(text: str) -> Dict[str, Dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False, delimiters=("=",))
    with contextlib.suppress(configparser.Error):
        parser.read_string(text.lstrip("\ufeff"))
    return {name: {key: str(value).strip("\"'") for key, value in parser.items(name)} for name in parser.sections()}
