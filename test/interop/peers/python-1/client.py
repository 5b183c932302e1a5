import asyncio
import sys

from a2a.client import create_client
from a2a.helpers import get_stream_response_text, new_text_message
from a2a.types import Role, SendMessageRequest


async def main(base_url, text):
    client = await create_client(base_url)
    request = SendMessageRequest(message=new_text_message(text, role=Role.ROLE_USER))
    async for response in client.send_message(request):
        print(get_stream_response_text(response))


asyncio.run(main(*sys.argv[1:]))
