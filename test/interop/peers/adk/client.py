import asyncio
import sys

from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.events import Event
from google.adk.runners import InMemoryRunner
from google.genai.types import Content, Part


async def main(base_url, text):
    agent = RemoteA2aAgent(name="remote", agent_card=f"{base_url}/.well-known/agent-card.json")
    runner = InMemoryRunner(agent)
    session = await runner.session_service.create_session(app_name=runner.app_name, user_id="user")

    # ADK relays what other agents of the conversation said, which must not be taken for the request.
    earlier = Content(role="model", parts=[Part(text="I can translate text.")])
    await runner.session_service.append_event(session, Event(author="planner", content=earlier))

    message = Content(role="user", parts=[Part(text=text)])
    async for event in runner.run_async(user_id="user", session_id=session.id, new_message=message):
        if event.error_message:
            sys.exit(event.error_message)
        print(*(part.text for part in event.content.parts if part.text), sep="\n")


asyncio.run(main(*sys.argv[1:]))
