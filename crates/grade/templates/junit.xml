<?xml version="1.0" encoding="UTF-8"?>
{# Jenkins's schema allows no properties in a test case, and some readers show NaN for no time. #}
<testsuites tests="{{ tests|length }}" failures="{{ failures }}" errors="{{ errors }}" time="0">
  <testsuite name="{{ title }}" tests="{{ tests|length }}" failures="{{ failures }}" errors="{{ errors }}" skipped="0" time="0">
    <properties>
      <property name="score" value="{{ score }}"/>
      <property name="max_score" value="{{ max_score }}"/>
    </properties>
    {% for test in tests %}
    {% set message = test.message or ("This test is hidden." if test.hidden else test.outcome) %}
    <testcase name="{{ test.name }}" classname="{{ test.group or title }}" time="0">
      {% if test.outcome != "passed" %}
      {% set element = "error" if test.outcome == "test-error" else "failure" %}
      {% set attribute %}{% for line in message|lines %}{{ "&#10;"|safe if not loop.first }}{{ line }}{% endfor %}{% endset %}
      <{{ element }} type="{{ test.outcome }}" message="{{ attribute }}">{{ message }}</{{ element }}>
      {% endif %}
      {% if test.score is not none %}
      <system-out>Score: {{ test.score }}/{{ test.max_score }}{{ "\n" ~ test.message if test.outcome == "passed" and test.message }}</system-out>
      {% endif %}
    </testcase>
    {% endfor %}
    <system-out>{{ files|join("\n") }}</system-out>
  </testsuite>
</testsuites>
