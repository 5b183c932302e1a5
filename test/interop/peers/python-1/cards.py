"""`sign` signs the card on standard input; `parse` reads a list of cards strictly and counts them."""

import json
import sys

from a2a.types import AgentCard
from a2a.utils.signing import create_agent_card_signer
from google.protobuf.json_format import MessageToDict, ParseDict
from jwt import PyJWK

given = json.load(sys.stdin)
if sys.argv[1] == "sign":
    sign = create_agent_card_signer(PyJWK(given["key"]), given["header"])
    json.dump(MessageToDict(sign(ParseDict(given["card"], AgentCard()))), sys.stdout)
else:
    print(len([ParseDict(card, AgentCard()) for card in given]))
