"""The shop, profiled by pyroscope-io."""

import os

import pyroscope

import shop

pyroscope.configure(
    application_name="shop",
    server_address=os.environ["INGLE_SERVER"],
    basic_auth_username="ingle",
    basic_auth_password=os.environ["INGLE_TOKEN"],
    tags={"region": "eu"},
    mem_enabled=True,
)


def handle() -> None:
    with pyroscope.tag_wrapper({"endpoint": "checkout"}):
        shop.checkout()


shop.serve(handle)
pyroscope.shutdown()
