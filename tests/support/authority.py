"""A throw-away certificate authority."""

import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


class Authority:
    def __init__(self, key=None, certificate=None):
        self.key = key or ec.generate_private_key(ec.SECP256R1())
        self.certificate = certificate or self._sign("test CA", self.key, None, x509.BasicConstraints(True, None))
        self.pem = self.certificate.public_bytes(PEM).decode()

    @classmethod
    def load(cls, key_file, certificate_file):
        key = serialization.load_pem_private_key(key_file.read_bytes(), None)
        return cls(key, x509.load_pem_x509_certificate(certificate_file.read_bytes()))

    def diagnostic(self, *names):
        """A certificate for some host names and 127.0.0.1, and its key, as one PEM text."""
        key = ec.generate_private_key(ec.SECP256R1())
        alternatives = [*map(x509.DNSName, names), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
        certificate = self._sign("test", key, self.certificate.subject, x509.SubjectAlternativeName(alternatives))
        secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        return (certificate.public_bytes(PEM) + secret).decode()

    def _sign(self, name, key, issuer, extension):
        subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
        builder = x509.CertificateBuilder(
            issuer or subject, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        return builder.add_extension(extension, critical=False).sign(self.key, hashes.SHA256())
