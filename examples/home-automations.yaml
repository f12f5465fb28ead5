# For Home Assistant's automations.yaml. The daemon's id is "kitchen".
- alias: Say that the washing is done
  triggers:
    - trigger: state
      entity_id: binary_sensor.washer_running
      from: "on"
      to: "off"
  actions:
    - action: notify.send_message
      target: {entity_id: notify.kitchen_speak}
      data:
        message: "The washing is done. It is {{ states('sensor.outside') }} °C outside."

# For a chime, a priority or any other field, publish the JSON.
- alias: Ring the doorbell in every room
  triggers:
    - trigger: state
      entity_id: binary_sensor.doorbell
      to: "on"
  actions:
    - action: mqtt.publish
      data:
        topic: edge-tts/all/say
        qos: 1
        payload: '{"text": "Someone is at the door.", "chime": true, "priority": "high", "ttl": 30}'
