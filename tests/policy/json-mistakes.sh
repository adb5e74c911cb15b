#!/bin/bash
# Wrong keys, types and values get a place, a JSON path and CHERI lld's wording.
source "$(dirname "$0")/policy.sh"

build_driver canonical
refuses '[]' 1:1 'expected object at (root)'
refuses '{"version": 2, "later": 0}' 1:13 'the only version known'
refuses '{"acl": []}' 1:2 'unknown key at (root).acl: did you mean "acls"?'
refuses '{"a\\n\\u001b": []}' 1:2 'unknown key at (root).a??:'
refuses '{"acls": [], "acls": []}' 1:14 'repeated key at (root).acls'

compartments() { refuses "{\"compartments\": {\n$1}}" "2:$2" "$3"; }
compartments '"a": {"Library": []}' 7 'did you mean "libraries"?'
compartments '"a": {"confine": true}' 7 'did you mean "confined"?'
compartments '"a": {}, "a": {}' 10 'repeated key at (root).compartments.a'
compartments '"": {}' 1 'the empty name'
compartments '"a": []' 6 'expected object at (root).compartments.a'
compartments '"a": {"files": "a.o"}' 16 'expected array at (root).compartments.a.files'
compartments '"a": {"files": ["a.o", 3]}' 24 'expected string at (root).compartments.a.files[1]'
compartments '"a": {"private": "yes"}' 18 'expected boolean'
compartments '"a": {"files": ["[a"]}' 17 'never closed'
compartments '"a": {"files": ["[z-a]"]}' 17 'runs backwards'
compartments '"a": {"files": ["a\\\\"]}' 17 'stray backslash'
compartments '"a": {"symbols": ["f"]}, "b": {"symbols": ["f"]}' 44 'assigned to compartment a and b'
compartments '"a": {"default": true}, "b": {"default": true}' 31 'a is the default already'

acl() { refuses "{\"acls\": [\n{$1}]}" "2:$2" "$3"; }
head='"subject": "a", "permissions": "x"'
acl '"permissions": "x", "symbols": ["f"]' 1 'missing value at (root).acls[0].subject'
acl '"subject": "a", "symbols": ["f"]' 1 'missing value at (root).acls[0].permissions'
acl '"subject": {}' 13 'missing value at (root).acls[0].subject.name'
acl '"subject": 1' 13 'expected object or string at (root).acls[0].subject'
acl '"subject": "a", "permissions": "rq"' 33 'invalid permissions at (root).acls[0].permissions'
acl "$head" 1 'no rule objects specified at (root).acls[0]'
acl "$head"', "symbols": [], "compartments": []' 1 'no rule objects specified'
acl "$head"', "symbols": ["f"], "object": {}' 1 'cannot specify both'
acl "$head"', "object": {"type": "file", "name": "f"}' 57 'invalid value at (root).acls[0].object.type'

share() { refuses "{\"shares\": [{\"subject\": \"a\", \"owner\": \"b\",\n$1}]}" "2:$2" "$3"; }
share '"permissions": "w", "regions": ["heap"]' 16 'a share is "r" or "rw"'
share '"permissions": "r", "regions": ["tls"]' 33 'the regions are'
share '"permissions": "r", "regions": []' 32 'cannot be empty'
share '"permissions": "r", "regions": ["data"], "sites": ["f"]' 51 'sites narrow'
refuses '{"syscalls": [{"subject": "a"}]}' 1:15 'missing value at (root).syscalls[0].allow'
refuses '{"trusted": [{"subject": "a", "symbols": [], "libraries": []}]}' 1:59 'cannot be empty'
