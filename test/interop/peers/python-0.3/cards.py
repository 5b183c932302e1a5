"""`sign` signs the card on standard input; `parse` reads a list of cards strictly and counts them."""

import json
import sys

from a2a.types import AgentCard
from a2a.utils.signing import create_agent_card_signer
from jwt import PyJWK

given = json.load(sys.stdin)
if sys.argv[1] == "sign":
    sign = create_agent_card_signer(PyJWK(given["key"]), given["header"])
    print(sign(AgentCard.model_validate(given["card"])).model_dump_json(exclude_none=True, by_alias=True))
else:
    print(len([AgentCard.model_validate(card) for card in given]))
