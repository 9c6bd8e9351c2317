<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{{ tests|length }}" failures="{{ failures }}" errors="{{ errors }}">
  <testsuite name="{{ title }}" tests="{{ tests|length }}" failures="{{ failures }}" errors="{{ errors }}">
    <properties>
      <property name="score" value="{{ score }}"/>
      <property name="max_score" value="{{ max_score }}"/>
    </properties>
    {% for test in tests %}
    <testcase name="{{ test.name }}" classname="{{ test.group or title }}">
      <properties>
        {% if test.score is not none %}
        <property name="score" value="{{ test.score }}"/>
        {% endif %}
        <property name="max_score" value="{{ test.max_score }}"/>
      </properties>
      {% if test.outcome == "test-error" %}
      <error type="test-error" message="test-error">{{ test.message }}</error>
      {% elif test.outcome != "passed" %}
      <failure type="{{ test.outcome }}" message="{{ test.outcome }}">{{ test.message }}</failure>
      {% elif test.message %}
      <system-out>{{ test.message }}</system-out>
      {% endif %}
    </testcase>
    {% endfor %}
  </testsuite>
</testsuites>
