"""A mail server with STARTTLS that takes a password only over TLS. It writes a line of JSON for each mail."""

import json
import ssl
import sys
import threading
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


def record(mail):
    with open(sys.argv[1], "a") as log:
        print(json.dumps(mail), file=log)


class Handler:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("unknown@"):
            return "550 5.1.1 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = {"greeting": session.host_name, "password": session.auth_data, "to": envelope.rcpt_tos}
        record({**mail, "text": envelope.content.decode()})
        if envelope.rcpt_tos[0].startswith("silent@"):
            server.transport.abort()
        return "250 OK"


context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
context.load_cert_chain("server.crt", "server.key")
Controller(
    Handler(),
    hostname="127.0.0.1",
    port=int(Path("config").read_text()),
    tls_context=context,
    authenticator=lambda *given: AuthResult(success=True, auth_data=given[-1].password.decode()),
).start()
threading.Event().wait()
