import asyncio
import sys

from a2a.client import ClientFactory, create_text_message_object
from a2a.types import Message
from a2a.utils import get_text_parts


async def main(base_url, text):
    client = await ClientFactory.connect(base_url)
    async for event in client.send_message(create_text_message_object(content=text)):
        for holder in [event] if isinstance(event, Message) else event[0].artifacts or []:
            print(*get_text_parts(holder.parts), sep="\n")


asyncio.run(main(*sys.argv[1:]))
