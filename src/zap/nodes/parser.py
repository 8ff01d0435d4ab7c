"""Writes the dossiers."""

from zap.nodes.common.worker import Job, Worker
from zap.nodes.convert import to_json
from zap.vlm.parser import parse
from zap_interfaces.srv import Parse


class ParserNode(Worker):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.serve(Parse, "parse", self._parse)

    def _parse(self, job: Job, request: Parse.Request) -> Parse.Response:
        crops = {
            sighting.name: tuple(bytes(crop.data) for crop in sighting.crops[:3])
            for sighting in request.sightings
        }
        manual = parse(job.assembly, job.options, job.deadline, crops)
        return Parse.Response(manual=to_json(manual))
