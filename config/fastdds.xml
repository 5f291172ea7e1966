<?xml version="1.0" encoding="UTF-8"?>
<!-- The Fast DDS profile of hbrl's nodes: they take their topics by UDP, never by shared memory.

     When a process is held up for a second, its peers make its shared-memory port anew. They can
     then delete the port that it is listening on, and it hears nothing for the rest of its life.
     With discovery limited to localhost, ROS adds that transport whatever a profile lists, so
     this one offers no address on it instead.

     A camera's frame comes as a burst of datagrams, and is lost if one of them finds the socket's
     buffer full. Linux's default buffer holds a quarter of a 640×480 frame. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="hbrl" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator>
          <udpv4/>
        </locator>
      </defaultUnicastLocatorList>
      <listenSocketBufferSize>4194304</listenSocketBufferSize>
    </rtps>
  </participant>
</profiles>
