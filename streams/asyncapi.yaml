asyncapi: 3.0.0
info:
  title: Graphire Stream
  version: '1'
servers:
  compose:
    host: localhost:9092
    protocol: kafka
channels:
  utterances:
    address: graphire.utterances
    description: What users said. Any key will do.
    messages:
      utterance:
        contentType: application/json
        payload:
          $ref: schemas/utterance.json
  novel-intents:
    address: graphire.novel-intents
    description: What became of novel intents. The key is the space.
    messages:
      event:
        contentType: application/cloudevents+json
        payload:
          $ref: schemas/event.json
  dead-letters:
    address: graphire.dead-letters
    description: Where unreadable records lie, and why.
    messages:
      dead-letter:
        contentType: application/json
        payload:
          $ref: schemas/dead-letter.json
operations:
  receive-utterances:
    action: receive
    channel:
      $ref: '#/channels/utterances'
  send-novel-intents:
    action: send
    channel:
      $ref: '#/channels/novel-intents'
  send-dead-letters:
    action: send
    channel:
      $ref: '#/channels/dead-letters'
