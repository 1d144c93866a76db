"""A plain collector, as one would first write it: Flask and an ORM, under waitress.

The ingest benchmark runs it as: python ingest_peer.py DATABASE PORT
"""

import hashlib
import logging
import sys
import time
from typing import Any

import waitress
from flask import Flask, abort, request
from sqlalchemy import JSON, UniqueConstraint, create_engine, event, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column


class Base(DeclarativeBase):
    pass


class Participant(Base):
    __tablename__ = "participants"
    id: Mapped[int] = mapped_column(primary_key=True)
    token: Mapped[str] = mapped_column(unique=True)


class Event(Base):
    __tablename__ = "events"
    __table_args__ = (UniqueConstraint("participant", "stream", "seq"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    participant: Mapped[int]
    stream: Mapped[str]
    seq: Mapped[int]
    type: Mapped[str]
    at: Mapped[int]
    received_at: Mapped[float]
    data: Mapped[dict[str, Any]] = mapped_column(JSON)


app = Flask(__name__)
engine = create_engine(f"sqlite:///{sys.argv[1]}", connect_args={"timeout": 60})


@event.listens_for(engine, "connect")
def sync_each_commit(connection: Any, _: object) -> None:
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@app.post("/api/v1/enrol")
def enrol() -> tuple[dict[str, str], int]:
    token = str(time.time_ns())
    with Session(engine) as session, session.begin():
        session.add(Participant(token=digest(token)))
    return {"token": token}, 201


@app.post("/api/v1/events")
def events() -> dict[str, int]:
    token = digest(request.headers["Authorization"].removeprefix("Bearer "))
    batch = request.get_json()
    with Session(engine) as session, session.begin():
        person = session.scalar(select(Participant).filter_by(token=token)) or abort(401)
        shared = {"participant": person.id, "stream": batch["stream"], "received_at": time.time()}
        session.add_all(Event(**shared, **each) for each in batch["events"])
    return {"stored": len(batch["events"])}


if __name__ == "__main__":
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    Base.metadata.create_all(engine)
    waitress.serve(app, host="127.0.0.1", port=int(sys.argv[2]))
